<response><status>ok</status><message></message></response>
