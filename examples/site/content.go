package main

import "github.com/redkit/redkit/chatwall"

var aboutPage = textView{"About the shed", `The Potting Shed is a place to swap what works in small gardens. It is also the example site of redkit, a Go library of Redis-backed patterns. The tips, posts and votes that it starts with are sample content.

The headlines and their feeds come from topstory, and the votes, the stars and the three charts from leaderboard. The wall is a chatwall: open it in two windows, and a post in one appears in the other. It shows who is there, and its title comes through keys/cache.

Share a tip, and a background job on queue builds its page, adds its headline and announces it on the wall. Send a form too often, and throttle asks you to wait.

This page and every tip have their addresses in Redis, through routing. This one has moved, so its old address, /colophon, redirects here. The menus come from routing/nav, and each tip has a short link from routing/shorturl.`}

var wallTitles = map[string]string{wallName: "Questions, swaps and small victories"}

// sampleTips are newest first.
var sampleTips = []struct {
	tip
	votes int
}{
	{votes: 9, tip: tip{ID: "test-old-seeds", Author: "fern", Title: "Ask your old seeds if they are still alive",
		Body: `Ten seeds, a damp paper towel and a warm shelf will tell you whether that crumpled packet deserves a place in the ground.

Fold the seeds into the towel, slip it into a bag, and write the date on it. Look in every few days and keep it moist. Most vegetables answer within a fortnight; parsley likes to think it over.

If eight sprout, sow as usual. If five do, sow twice as thickly. If it is only one or two, thank the packet for its service.`}},
	{votes: 14, tip: tip{ID: "split-supermarket-basil", Author: "thirdfloor", Title: "That pot of shop basil is really twenty plants",
		Body: `It is not your fault that it keeps dying. It is a crowd of seedlings sharing one breakfast.

Water it, tip it out, and ease the root ball into four clumps. Keep the two or three strongest stems in each, and give every clump a pot of its own. The rest are tonight's pesto.

They will sulk for a few days, so keep them out of hard sun. After that, always pick from the top, just above a pair of leaves, and each stem becomes two.`}},
	{votes: 11, tip: tip{ID: "lift-the-pot", Author: "mossy", Title: "Lift the pot before you water it",
		Body: `The surface dries first and lies about the rest. Weight tells the truth, and your arm learns it in a week.

Soak the pot, let it drain, and pick it up. That is full. Pick it up again each morning, and water only when it feels surprisingly light.

If water runs straight out of the bottom, the compost has shrunk from the sides. Stand the pot in a bucket for twenty minutes instead.`}},
	{votes: 6, tip: tip{ID: "pea-shoots", Author: "juno", Title: "A salad in three weeks from a box of dried peas",
		Body: `Whole dried peas from the soup aisle grow into sweet, curly shoots on any bright windowsill.

Soak a handful overnight. Spread them almost touching on a few centimetres of compost, in a tub with holes in it, and cover them thinly.

Cut when they are as tall as your hand. Snip above the lowest leaf and you will often get a second helping.`}},
	{votes: 7, tip: tip{ID: "leaf-mould", Author: "wormwood", Title: "Leaf mould is mostly a matter of forgetting",
		Body: `Fill a sack with wet leaves, poke some holes in it, and put it somewhere you never look.

After one year you have a rough mulch. After two it is dark and crumbly, smells like a wood after rain, and is lovely for sowing into.

Leave out evergreens, which take far longer, and anything swept from a busy road.`}},
	{votes: 4, tip: tip{ID: "shady-balcony", Author: "northside", Title: "What to grow when the sun only visits",
		Body: `With three hours of light, give up on fruit and grow leaves. They are often better for it.

Lettuce, rocket and spinach are slower to bolt in the shade. Parsley, chives and sorrel hardly notice it. Mint is delighted, and must be kept in a pot of its own.

Shaded pots dry slowly, so water less than you think you should.`}},
}

// samplePosts are oldest first.
var samplePosts = []chatwall.Draft{
	{Author: "juno", Body: "Seed tin audit: eleven kinds of tomato, room for three."},
	{Author: "northside", Body: "Something has eaten every lettuce but one. I assume that one is a warning."},
	{Author: "wormwood", Body: "Look under the rim of the pot after dark. Bring a torch and low expectations."},
	{Author: "northside", Body: "Found him. Enormous. Entirely unrepentant."},
	{Author: "thirdfloor", Body: "I split the basil again and now have nine pots. Will swap for anything that is not basil."},
	{Author: "juno", Body: "How do you feel about eight kinds of tomato?"},
}
