<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
  <g fill="none" stroke="#333" stroke-width="2">
    <circle cx="12" cy="12" r="9"/>
    <path d="M8 12l3 3 5-6"/>
  </g>
</svg>
