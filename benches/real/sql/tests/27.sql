SELECT * FROM jobs WHERE NOT (state = 'done' OR state = 'failed') AND attempts<3;
