<?xml version="1.0" encoding="UTF-8"?><response><status code="403">denied</status><message>The key has expired.</message></response>
