--[[
Counts the words on standard input
and prints the most frequent first.
]]
local counts, words = {}, {}
for line in io.lines() do
  for word in line:lower():gmatch("[%w']+") do
    counts[word] = (counts[word] or 0) + 1
  end
end
for word in pairs(counts) do words[#words + 1] = word end
table.sort(words, function(a, b) return counts[a] > counts[b] end)
for _, word in ipairs(words) do
  io.write(word, "\t", counts[word], "\n")
end
