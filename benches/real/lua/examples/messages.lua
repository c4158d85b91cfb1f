-- Übersetzungen für die Oberfläche
local messages = {
  de = { open = "Öffnen", quit = "Schließen" };
  ja = { open = "開く", quit = "終了" };
}

return function(lang, key)
  return messages[lang] and messages[lang][key] or key
end
