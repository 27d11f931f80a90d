package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A topic is where an entry goes on the page.
type topic string

// Each of these has a part of the page, between its own markers.
const (
	deployedTopic topic = "deployed"
	batchedTopic  topic = "batched"
	summaryTopic  topic = "summary"
	wideTopic     topic = "wide"
	memoryTopic   topic = "memory"
)

var parts = []topic{deployedTopic, batchedTopic, summaryTopic, wideTopic, memoryTopic}

// Each of these is one line of the summary.
const (
	delayTopic   topic = "Delay on each round trip"
	idleTopic    topic = "Calls of idle workers and watchers"
	latencyTopic topic = "Start and delivery times, and scripts in a flood"
	scaleTopic   topic = "A million items"
)

func (t topic) markers() (begin, end string) {
	return "<!-- begin " + string(t) + " -->", "<!-- end " + string(t) + " -->"
}

// splitPage returns what a page has before and after a part's text.
func splitPage(path string, part topic) (before, after string, err error) {
	begin, end := part.markers()
	page, err := os.ReadFile(path)
	before, rest, _ := strings.Cut(string(page), begin)
	_, after, found := strings.Cut(rest, end)
	if err == nil && !found {
		err = fmt.Errorf("%s needs the line %s and, after it, %s", path, begin, end)
	}
	return before + begin, end + after, err
}

// checkPage finds a missing marker before the run, and not after it.
func checkPage(path string) error {
	for _, part := range parts {
		if _, _, err := splitPage(path, part); err != nil {
			return err
		}
	}
	return nil
}

func rewritePart(path string, part topic, text string) error {
	before, after, err := splitPage(path, part)
	if err != nil {
		return err
	}
	return os.WriteFile(path, []byte(before+"\n\n"+text+"\n"+after), 0o644)
}

// source says where a part's figures come from.
func source(machine string) string {
	return fmt.Sprintf("\nFrom `%s` on %s.\n", commandLine(), machine)
}

// about returns the entries of some topics.
func (s *sheet) about(topics ...topic) []entry {
	return slices.DeleteFunc(slices.Clone(s.Rows), func(e entry) bool { return !slices.Contains(topics, e.Topic) })
}

// writePage rewrites the parts of a page that the run has entries for, and leaves the others.
func (s *sheet) writePage(path string) error {
	texts := map[topic]string{}
	if entries := s.about(deployedTopic); len(entries) > 0 {
		chartPath := strings.TrimSuffix(path, filepath.Ext(path)) + ".svg"
		if err := os.WriteFile(chartPath, []byte(chart(entries)), 0o644); err != nil {
			return err
		}
		image := fmt.Sprintf("![redkit's speed over its peer's](%s)\n\n", filepath.Base(chartPath))
		texts[deployedTopic] = image + deployedTable(entries) + source(s.Machine)
	}
	if entries := s.about(batchedTopic); len(entries) > 0 {
		texts[batchedTopic] = batchedTable(entries) + source(s.Machine)
	}
	if entries := s.about(delayTopic, idleTopic, latencyTopic, scaleTopic); len(entries) > 0 {
		texts[summaryTopic] = summaryTable(entries)
	}
	if entries := s.about(memoryTopic); len(entries) > 0 {
		texts[memoryTopic] = memoryTable(entries)
	}
	for part, text := range texts {
		if err := rewritePart(path, part, text); err != nil {
			return err
		}
	}
	return nil
}
