package main

// A value of every kind that a template's data can hold. src/sample.ts builds the same.
type Sample struct {
	Name     string
	Blank    string
	Count    int
	Zero     int
	On       bool
	Off      bool
	Words    []string
	NoWords  []string
	Labels   map[string]string
	NoLabels map[string]string
	Ports    []Port
	Disk     *Disk
	NoDisk   *Disk
	Spare    Disk
	Base
}

type Base struct {
	Role string `json:"role"`
}

type Port struct {
	Name    string            `json:"name"`
	MTU     int               `json:"mtu,omitempty"`
	Options map[string]string `json:"options,omitempty"`
}

type Disk struct {
	SizeGB int  `json:"sizeGb,omitempty"`
	Sparse bool `json:"sparse"`
}

func newSample() Sample {
	return Sample{
		Name:   "node-Ünï 1",
		Count:  3,
		On:     true,
		Words:  []string{"pear", "Apple", "", "fig tree"},
		Labels: map[string]string{"rack": "r1", "b": "2", "Z": "<&>", "constructor": "c"},
		Ports: []Port{
			{Name: "eth0", MTU: 1500, Options: map[string]string{"vlan": "100", "bond": "802.3ad"}},
			{Name: "eth1"},
		},
		Disk:  &Disk{SizeGB: 20, Sparse: true},
		Spare: Disk{SizeGB: 5},
		Base:  Base{Role: "worker"},
	}
}
