package main

func Example() {
	main()
	// Output:
	// showing 7
	// /Team/ 200 OK
	// /staff?page=2 301 /team?page=2
	// /jobs 302 /team
	// showing install/linux
	// /docs/install/linux 200 OK
	// /none 404 Not Found
}
