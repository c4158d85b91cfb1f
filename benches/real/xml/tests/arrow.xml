<svg width="16" height="16" xmlns="http://www.w3.org/2000/svg"><path fill-rule="evenodd" d="M1.5 8h13M9 2.5L14.5 8 9 13.5z"/></svg>
