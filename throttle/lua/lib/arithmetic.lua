-- Rates in whole numbers, so that nothing drifts.

-- divide returns the quotient and the remainder of (a * b + c) / d. They are
-- exact even where the product is too large for a Lua number.
local function divide(a, b, c, d)
  local sum = a * b + c
  if sum < 2 ^ 52 then
    local rest = sum % d
    return (sum - rest) / d, rest
  end
  local quotient, rest = divide(0, 0, c, d)
  local q, r = divide(0, 0, b, d)
  while a > 0 do
    if a % 2 == 1 then
      quotient, rest = quotient + q, rest + r
      if rest >= d then
        quotient, rest = quotient + 1, rest - d
      end
    end
    a, q, r = math.floor(a / 2), q * 2, r * 2
    if r >= d then
      q, r = q + 1, r - d
    end
  end
  return quotient, rest
end

-- refill returns the microseconds in which whole + part / per tokens come back,
-- rounded up, and how far it rounded, in units of 1 / rate.
local function refill(rate, per, whole, part)
  local micros, rest = divide(whole, per, part, rate)
  if micros > 2 ^ 52 then
    return 2 ^ 52, 0
  elseif rest > 0 then
    return micros + 1, rate - rest
  end
  return micros, 0
end

return {divide, refill}
