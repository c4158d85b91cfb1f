<status code="200"/>
