{{/* Templates rather than Helm's crds folder, which is never upgraded and knows nothing of which apps are enabled. */}}
{{- define "plinth.crds" }}
{{- $release := .root.Release }}
{{- range $path, $_ := .root.Files.Glob (printf "files/crds/%s/*" .app) }}
{{- $crd := $.root.Files.Get $path | fromYaml }}
{{- if include "plinth.isOursOrAbsent" (dict "object" $crd "release" $release) }}
{{- include "plinth.kept" $crd }}
{{- end }}
{{- end }}

{{- /* Another operator may own these, so they are only ever made where Helm can see that they are absent. */}}
{{- $wantsCore := and (eq .app "placement") (eq (dig "control-plane-mode" "standalone" .values.flags) "standalone") }}
{{- if and $wantsCore (lookup "v1" "Namespace" "" "kube-system") }}
{{- range $path, $_ := .root.Files.Glob "files/optional-crds/*" }}
{{- $crd := $.root.Files.Get $path | fromYaml }}
{{- if not (lookup $crd.apiVersion $crd.kind "" $crd.metadata.name) }}
{{- include "plinth.kept" $crd }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- if .Values.crds.install }}
{{- include "plinth.eachApp" (dict "root" . "name" "plinth.crds") }}
{{- end }}
