package main

func Example() {
	main()
	// Output:
	// 302 "https://example.com/party"
	// 302 "https://example.com/party"
	// 410 ""
	// visits: 2
}
