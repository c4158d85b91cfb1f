UPDATE features SET enabled = TRUE;
