// Package keys names Redis keys safely, for redkit and for your own data.
//
// Redis accepts any key, so a typo or an id with a colon in it is a silent
// bug. A [Space] builds keys from parts, so that distinct parts always give
// distinct keys, and no id can change a key's Cluster slot or act as a glob:
//
//	shop := keys.New("shop")
//	shop.Key("item", "7")              // shop:item:7
//	shop.Tagged("ann").Key("basket")   // shop:{ann}:basket
//
// A [Schema] declares the keys that a space holds. [Audit] compares a server
// with schemas, and [Purge] deletes a space. A [CacheSpace] holds disposable
// data, and its purge cannot reach anything else.
package keys
