// Package faults holds only tests. They run one workload over all six patterns
// while the network or Redis fails, and check what is stored against what the
// callers were told. docs/reliability.md lists the faults and the guarantees.
package faults
