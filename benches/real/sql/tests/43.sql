INSERT INTO shipments (
    order_id,
    carrier,
    weight_kg
) VALUES (
    5531,
    'post',
    2.75
);
