<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<svg
   width="100mm"
   height="100mm"
   version="1.1">
  <title>Logo</title>
  <g
     transform="translate(-4.2,10)">
    <g id="layer1">
      <circle r="40" style="fill:#ff6600;stroke:none" />
    </g>
  </g>
</svg>
