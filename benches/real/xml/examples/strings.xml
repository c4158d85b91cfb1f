<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="app_name">Café Finder</string>
    <string name="greeting">こんにちは、%1$s</string>
</resources>
