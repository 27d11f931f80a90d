-- What a feed's scripts share.

local dates = prefix .. 'dates'
local headlines = prefix .. 'headlines'
local urls = prefix .. 'urls'
local descriptions = prefix .. 'descriptions'

