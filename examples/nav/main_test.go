package main

func Example() {
	main()
	// Output:
	// <ul>
	// <li><a href="/">Home</a></li>
	// <li class="active">Help<ul>
	// <li class="active"><a href="/faq" aria-current="page">Q&amp;A</a></li>
	// </ul></li>
	// </ul>
}
