UPDATE translations SET body = 'Сохранить' WHERE msg_id = 12 AND lang = 'ru';
