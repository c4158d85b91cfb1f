SELECT sku,
       CASE WHEN stock = 0 THEN 'sold out'
            WHEN stock < 5 THEN 'low'
            ELSE 'ok' END AS label,
       COALESCE(note, '') AS note
FROM inventory;
