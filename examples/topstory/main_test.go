package main

func Example() {
	main()
	// Output:
	// front page: Fair on Sunday /news/fair
	// front page: Bridge reopens /news/bridge
	// scheduled: Prize winner named
	// feed: 200 OK
	// feed: 304 Not Modified
	// feed: 200 OK
}
