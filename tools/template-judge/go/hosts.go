package main

// What each generation of the Vino operator gave to a network-data template. Go fills these in from a Vino's own
// JSON, so the names and order of the fields are judged as well as the language.

type baselineHost struct {
	Node struct {
		Name      string `json:"name,omitempty"`
		Count     int    `json:"count,omitempty"`
		NodeLabel struct {
			VMFlavor map[string]string `json:"vmFlavor,omitempty"`
		} `json:"labels"`
		LibvirtTemplateDefinition reference          `json:"libvirtTemplate"`
		NetworkInterfaces         []NetworkInterface `json:"networkInterfaces,omitempty"`
		DiskDrives                *drive             `json:"diskDrives,omitempty"`
		NetworkDataTemplate       reference          `json:"networkDataTemplate"`
	}
	BMHName  string
	Networks []struct {
		Name            string   `json:"name,omitempty"`
		SubNet          string   `json:"subnet,omitempty"`
		Type            string   `json:"type,omitempty"`
		AllocationStart string   `json:"allocationStart,omitempty"`
		AllocationStop  string   `json:"allocationStop,omitempty"`
		DNSServers      []string `json:"dns_servers,omitempty"`
		Routes          []route  `json:"routes,omitempty"`
	}
	Generated struct{ IPAddresses, MACAddresses map[string]string }
}

type currentHost struct {
	BMHName string
	Node    struct {
		Name                      string             `json:"name,omitempty"`
		Count                     int                `json:"count,omitempty"`
		BMHLabels                 map[string]string  `json:"bmhLabels,omitempty"`
		LibvirtTemplateDefinition reference          `json:"libvirtTemplate"`
		NetworkInterfaces         []NetworkInterface `json:"networkInterfaces,omitempty"`
		DiskDrives                []drive            `json:"diskDrives,omitempty"`
		NetworkDataTemplate       reference          `json:"networkDataTemplate"`
		RootDeviceName            string             `json:"rootDeviceName,omitempty"`
		BootInterfaceName         string             `json:"bootInterfaceName,omitempty"`
		EnableVNC                 bool               `json:"enableVNC,omitempty"`
	}
	Networks []struct {
		BridgeIP  string `json:"bridgeIP,omitempty"`
		BridgeMAC string `json:"bridgeMAC,omitempty"`
		Range     struct {
			Start string `json:"start"`
			Stop  string `json:"stop"`
		} `json:"range"`
		Network
	}
	BuilderDomain
}

type Network struct {
	Name                  string   `json:"name,omitempty"`
	SubNet                string   `json:"subnet,omitempty"`
	DHCPAllocationStart   string   `json:"dhcpAllocationStart,omitempty"`
	DHCPAllocationStop    string   `json:"dhcpAllocationStop,omitempty"`
	InstanceSubnetBitStep int      `json:"instanceSubnetBitStep,omitempty"`
	Type                  string   `json:"type,omitempty"`
	StaticAllocationStart string   `json:"staticAllocationStart,omitempty"`
	StaticAllocationStop  string   `json:"staticAllocationStop,omitempty"`
	DNSServers            []string `json:"dns_servers,omitempty"`
	Routes                []route  `json:"routes,omitempty"`
	MACPrefix             string   `json:"macPrefix,omitempty"`
	PhysicalInterface     string   `json:"physicalInterface,omitempty"`
	LibvirtTemplate       string   `json:"libvirtTemplate,omitempty"`
	BridgeName            string   `json:"bridgeName,omitempty"`
}

type BuilderDomain struct {
	Name           string `json:"name,omitempty"`
	Role           string `json:"role,omitempty"`
	BootMACAddress string `json:"bootMACAddress,omitempty"`
	EnableVNC      bool   `json:"enableVNC,omitempty"`
	VNCPassword    string `json:"vncPassword,omitempty"`
	Interfaces     []struct {
		IPAddress  string `json:"ipAddress,omitempty"`
		NetMask    string `json:"netMask,omitempty"`
		MACAddress string `json:"macAddress,omitempty"`
		NetworkInterface
	} `json:"interfaces,omitempty"`
}

type NetworkInterface struct {
	Name        string            `json:"name,omitempty"`
	Type        string            `json:"type,omitempty"`
	NetworkName string            `json:"network,omitempty"`
	MTU         int               `json:"mtu,omitempty"`
	Options     map[string]string `json:"options,omitempty"`
}

type route struct {
	Network string `json:"network,omitempty"`
	Netmask string `json:"netmask,omitempty"`
	Gateway string `json:"gateway,omitempty"`
}

type reference struct {
	Name      string `json:"name,omitempty"`
	Namespace string `json:"namespace,omitempty"`
}

type drive struct {
	Name    string `json:"name,omitempty"`
	Type    string `json:"type,omitempty"`
	Path    string `json:"path,omitempty"`
	Options *struct {
		SizeGB int  `json:"sizeGb,omitempty"`
		Sparse bool `json:"sparse,omitempty"`
	} `json:"options,omitempty"`
}
