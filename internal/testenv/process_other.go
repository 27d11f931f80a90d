//go:build !linux

package testenv

import "os/exec"

func dieWithParent(*exec.Cmd) {}
