package main

func Example() {
	main()
	// Output:
	// acme's invoice 2 is already waiting
	// sending acme's invoice 1
	// sending globex's invoice 1
	// sending acme's invoice 2
	// sending acme's invoice 3
}
