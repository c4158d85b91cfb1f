UPDATE profiles SET bio = ?, website = ? WHERE user_id = ?
