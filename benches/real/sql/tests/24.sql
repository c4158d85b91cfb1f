SELECT device_id, CAST(reading AS INTEGER) FROM telemetry.samples WHERE reading < -40.0;
