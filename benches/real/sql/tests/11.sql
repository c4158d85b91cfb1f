SELECT path FROM files WHERE path NOT LIKE '%.tmp' AND size_bytes > 1024 * 1024;
