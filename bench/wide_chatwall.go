package main

import (
	"context"
	"errors"
	"strconv"
	"time"

	"github.com/redkit/redkit/chatwall"
)

// The plain wall is a sorted set of ids, beside a hash of posts and a set for each author.
const (
	plainWritePost  = "HSET {p}:posts $key $post; ZADD {p}:$wall $i $key; SADD {p}:by:$user $key"
	plainRemovePost = "MULTI HDEL {p}:posts $key; ZREM {p}:$wall $key; SREM {p}:by:$user $key; PUBLISH {p}:$wall $key"
)

func (d *wideData) post(x *turn) chatwall.Post {
	return chatwall.Post{ID: x.id(), Wall: x.group, Author: x.user, Body: d.body, Created: time.Unix(1e9, int64(x.i)*1000), Version: 1}
}

// encodedPost encodes a turn's post once, however many commands name it.
func (d *wideData) encodedPost(x *turn) string {
	if x.record == "" {
		x.record = toJSON(d.post(x))
	}
	return x.record
}

// wideChatwall spreads the items over 50 walls, each with a page of viewers.
func wideChatwall(d *wideData) (task, []wideCall) {
	s := must(chatwall.New(d.rdb, "forum", &chatwall.Options{ViewerTTL: time.Hour}))
	load := importing(s.Import, func(i int) chatwall.Post { return d.post(d.turn(context.Background(), i)) })
	post := func(x *turn) (chatwall.Post, error) {
		return s.Post(x, x.group, chatwall.Draft{Author: x.user, Body: d.body})
	}
	postThen := func(next func(x *turn, id int64) error) op {
		return func(x *turn) error {
			p, err := post(x)
			return errors.Join(err, next(x, p.ID))
		}
	}
	edit := func(x *turn) error {
		return errOf(s.Edit(x, x.group, x.id(), chatwall.Change{Body: x.user + d.body[len(x.user):]}))
	}
	nextWall := func(x *turn) string { return d.groupOf(numberOf(x.group) + 1) }
	// The pages before and after these ids are full for every item.
	later := func(x *turn) int { return x.i + widePage*wideGroups }
	earlier := func(x *turn) int { return x.i/2 + 1 }

	d.vars["post"] = d.encodedPost
	d.vars["nextWall"] = nextWall
	d.vars["later"] = func(x *turn) string { return strconv.Itoa(later(x)) }
	d.vars["earlier"] = func(x *turn) string { return strconv.Itoa(earlier(x)) }
	const latest, fetch = "ZRANGE {p}:$wall +inf 0 BYSCORE REV LIMIT 0 10", "HMGET {p}:posts $reply"
	posts := func(ids string) op { return decoded[chatwall.Post](d.plain(ids, fetch)) }
	get := decoded[chatwall.Post](d.plain("HGET {p}:posts $key"))
	put, remove := d.stock(plainWritePost), d.plain(plainRemovePost)
	add := d.plain("INCR {p}:id", "MULTI "+plainWritePost+"; PUBLISH {p}:$wall $key")

	fillViewers, viewers := d.viewerCalls(s)
	return inOrder(fillBoth(d.items, load, put), fillViewers), append(viewers, []wideCall{
		{"Get", bySize | byKey | byBody, func(x *turn) error { return errOf(s.Get(x, x.group, x.id())) }, get},
		{"Recent", bySize | byKey | byBody, func(x *turn) error { return nonEmptyPage(s.Recent(x, x.group, widePage)) }, posts(latest)},
		{"Before", bySize | byKey | byBody, func(x *turn) error { return nonEmpty(s.Before(x, x.group, int64(later(x)), widePage)) },
			posts("ZRANGE {p}:$wall ($later 0 BYSCORE REV LIMIT 0 10")},
		{"After", bySize | byBody, func(x *turn) error { return nonEmpty(s.After(x, x.group, int64(earlier(x)), widePage)) },
			posts("ZRANGE {p}:$wall $earlier +inf BYSCORE LIMIT 0 10")},
		{"Count", bySize | byKey, func(x *turn) error { return errOf(s.Count(x, x.group)) }, d.plain("ZCARD {p}:$wall")},
		{"Walls", bySize, first(wideGroups, s.Walls), d.plain("SMEMBERS {p}:walls")},
		{"Handler,connect", bySize | byBody, connecting(wallStream(s)), connecting(d.plainStream(d.plain(latest, fetch)))},
		{"Edit", bySize | byKey | byBody, edit, steps(get, d.plain("MULTI HSET {p}:posts $key $post; PUBLISH {p}:$wall $key"))},
		{"Post+Delete", bySize | byKey | byBody | newKey, postThen(func(x *turn, id int64) error { return s.Delete(x, x.group, id) }), steps(add, remove)},
		{"Post+DeleteByAuthor", bySize | newKey | newUser, postThen(func(x *turn, _ int64) error { return errOf(s.DeleteByAuthor(x, x.user)) }),
			steps(add, posts("SMEMBERS {p}:by:$user"), remove)},
		{"Post+DeleteWall", bySize | newKey | newGroup, postThen(func(x *turn, _ int64) error { return s.DeleteWall(x, x.group) }),
			steps(add, posts("ZRANGE {p}:$wall 0 -1"), remove)},
		{"Post+Move", bySize | byBody | newKey, postThen(func(x *turn, id int64) error { return s.Move(x, x.group, id, nextWall(x)) }),
			steps(add, d.plain("MULTI ZREM {p}:$wall $key; ZADD {p}:$nextWall $i $key; PUBLISH {p}:$wall $key; PUBLISH {p}:$nextWall $key"))},
		{"Post", bySize | byKey | byBody | newKey, func(x *turn) error { return errOf(post(x)) }, add},
		d.reserveCall(s.ReserveIDs),
		d.importCall("Import", bySize|byBody, load, put),
	}...)
}

// viewerCalls' plain side keeps the time of each viewer's last heartbeat, by wall and in all.
func (d *wideData) viewerCalls(s *chatwall.Store) (task, []wideCall) {
	var sessions [wideGroups * widePage]chatwall.Session
	join := func(x *turn) (err error) {
		sessions[x.i], err = s.Join(x, x.group, chatwall.Viewer{User: x.user})
		return err
	}
	joinAndLeave := func(x *turn) error {
		session, err := s.Join(x, x.group, chatwall.Viewer{User: x.user})
		return errors.Join(err, s.Leave(x, x.group, session))
	}

	d.vars["hourAgo"] = timeAgo(time.Hour)
	d.vars["viewer"] = func(x *turn) string { return names[x.i%len(sessions)] }
	const announce = "; PUBLISH {p}:$wall $user"
	beat := func(user string) string { return "ZADD {p}:here:$wall $now " + user + "; ZADD {p}:here $now " + user }

	return fillBoth(len(sessions), d.oneByOne(join), d.stock(beat("$user")+"; SADD {p}:walls $wall")), []wideCall{
		{"Viewers", byKey, func(x *turn) error { return take(widePage, s.Viewers(x, x.group)) }, d.plain("ZRANGE {p}:here:$wall $hourAgo +inf BYSCORE")},
		{"CountViewers", byKey, func(x *turn) error { return errOf(s.CountViewers(x, x.group)) }, d.plain("ZCOUNT {p}:here:$wall $hourAgo +inf")},
		{"AllViewers", 0, first(len(sessions), s.AllViewers), d.plain("ZRANGE {p}:here $hourAgo +inf BYSCORE")},
		{"CountAllViewers", 0, noArgs(s.CountAllViewers), d.plain("ZCOUNT {p}:here $hourAgo +inf")},
		{"Heartbeat", byKey, func(x *turn) error { return s.Heartbeat(x, x.group, sessions[x.i%len(sessions)]) }, d.plain(beat("$viewer"))},
		{"Join+Leave", byKey, joinAndLeave, d.plain(beat("$user")+announce, "ZREM {p}:here:$wall $user; ZREM {p}:here $user"+announce)},
	}
}
