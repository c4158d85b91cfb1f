#!/usr/bin/env lua
-- Greets whoever is named on the command line.
local name = arg[1] or "world"
print("Hello, " .. name .. "!")
