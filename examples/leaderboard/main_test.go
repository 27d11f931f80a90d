package main

func Example() {
	main()
	// Output:
	// most popular: basil, with 3 votes
	// top rated: basil, with 4.7 stars
	// trending: slugs
}
