package main

func Example() {
	main()
	// Output:
	// guess: wrong, tries left: 2
	// tulip: welcome
	// one: wrong, tries left: 2
	// two: wrong, tries left: 1
	// three: wrong, tries left: 0
	// tulip: locked for 15m0s
}
