UPDATE parcels SET band = CASE WHEN weight > 20 THEN 'heavy' ELSE 'standard' END;
