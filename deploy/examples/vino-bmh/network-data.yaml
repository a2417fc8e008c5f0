# Renders OpenStack's network_data.json, which is what Ironic gives to cloud-init. It builds the data and leaves the
# quoting to toPrettyJson.
apiVersion: v1
kind: Secret
metadata:
  name: network-data
  namespace: openstack
stringData:
  template: |
    {{- $links := list }}
    {{- $networks := list }}
    {{- $servers := list }}
    {{- range $port := .Interfaces }}
      {{- $link := dict "id" .Name "name" .Name "type" "phy" "ethernet_mac_address" .MACAddress }}
      {{- $links = append $links (set $link "mtu" (.MTU | default 1500)) }}
      {{- range $.Networks }}
        {{- if ne .Name $port.NetworkName }}{{ continue }}{{ end }}
        {{- $routes := list }}
        {{- range .Routes }}
          {{- $routes = append $routes (dict "network" .Network "netmask" .Netmask "gateway" .Gateway) }}
        {{- end }}
        {{- $networks = append $networks (dict
              "id" (printf "%s-%s" .Name $port.Name)
              "type" (contains ":" $port.IPAddress | ternary "ipv6" "ipv4")
              "link" $port.Name
              "ip_address" $port.IPAddress
              "netmask" $port.NetMask
              "routes" $routes) }}
        {{- range .DNSServers }}
          {{- $servers = append $servers (dict "type" "dns" "address" .) }}
        {{- end }}
      {{- end }}
    {{- end }}
    {{- dict "links" $links "networks" $networks "services" (uniq $servers) | toPrettyJson }}
