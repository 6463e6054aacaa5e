"""Random chains of schemas in SQL, with each kind of object that the engine has."""
