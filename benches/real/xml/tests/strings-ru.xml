<?xml version="1.0" encoding="utf-8"?>
<resources>
    <string name="save">Сохранить</string>
    <string name="confirm">Удалить <b>%d</b> файлов?</string>
    <string name="blank" translatable="false"/>
</resources>
