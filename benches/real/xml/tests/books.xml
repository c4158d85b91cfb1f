<?xml version="1.0"?>
<catalog>
   <item sku="BK-101">
      <title>Gardening for small spaces</title>
      <price currency="GBP">£12.50</price>
      <description>Pots, balconies and
      window boxes.</description>
   </item>
</catalog>
