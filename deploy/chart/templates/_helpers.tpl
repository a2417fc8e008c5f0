{{/* Renders the template `name` once for each enabled app, with its values and what was generated about it. */}}
{{- define "plinth.eachApp" -}}
{{- $root := .root -}}
{{- range $app, $facts := $root.Files.Get "files/apps.yaml" | fromYaml -}}
{{- $values := index $root.Values $app -}}
{{- if $values.enabled -}}
{{- $fullName := printf "%s-%s" $root.Release.Name $app -}}
{{ include $.name (dict "root" $root "app" $app "fullName" $fullName "values" $values "facts" $facts) }}
{{- end -}}
{{- end -}}
{{- end -}}

{{- define "plinth.selector" -}}
app.kubernetes.io/name: {{ .app }}
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
{{- end -}}

{{- define "plinth.labels" -}}
{{ include "plinth.selector" . }}
app.kubernetes.io/part-of: plinth
{{- end -}}

{{- define "plinth.metadata" -}}
metadata:
  name: {{ .fullName }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels: {{- include "plinth.labels" . | nindent 4 }}
{{- end -}}

{{/* An object that `helm uninstall` leaves. */}}
{{- define "plinth.kept" }}
{{- $_ := set .metadata "annotations" (dict "helm.sh/resource-policy" "keep") }}
---
{{ toYaml . }}
{{- end }}

{{/* Not empty unless `object` exists and something other than `release` made it. */}}
{{- define "plinth.isOursOrAbsent" }}
{{- $live := lookup .object.apiVersion .object.kind (.object.metadata.namespace | default "") .object.metadata.name }}
{{- $owner := dig "metadata" "annotations" dict $live }}
{{- $isOurs := and (eq (get $owner "meta.helm.sh/release-name") .release.Name) (eq (get $owner "meta.helm.sh/release-namespace") .release.Namespace) }}
{{- if or (not $live) $isOurs }}yes{{ end }}
{{- end }}
