package main

func Example() {
	main()
	// Output:
	// ann: Anyone her?
	// (edited) ann: Anyone here?
	// (posted) bob: Just me.
}
