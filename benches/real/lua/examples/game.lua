function love.load()
  player = {x = 0, speed = 120, alive = true}
end

function love.update(dt)
  if love.keyboard.isDown("left") and not (player.x <= 0) then
    player.x = player.x - player.speed * dt
  end
end

function love.quit() end
