{{/* Renders the template `name` once for each enabled app, with its values and what was generated about it. */}}
{{- define "plinth.eachApp" -}}
{{- $root := .root -}}
{{- if not (and $root.Values.openstack (hasKey ($root.Values.combined | default dict) "resources")) -}}
{{- fail "these are the values of an earlier chart; upgrade with --reset-then-reuse-values in place of --reuse-values" -}}
{{- end -}}
{{- range $app, $facts := $root.Files.Get "files/apps.yaml" | fromYaml -}}
{{- $values := index $root.Values $app -}}
{{- if $values.enabled -}}
{{- $fullName := printf "%s-%s" $root.Release.Name $app -}}
{{- $runsIn := ternary ($values.runsIn | default "combined") "own" $root.Values.combined.enabled -}}
{{ include $.name (dict "root" $root "app" $app "fullName" $fullName "values" $values "facts" $facts "isOwn" (ne $runsIn "combined") "isCombined" (has $runsIn (list "combined" "both")) "bindsCombined" (ne $runsIn "own") "into" $.into) }}
{{- end -}}
{{- end -}}
{{- end -}}

{{- define "plinth.collect" -}}
{{- $_ := set .into "apps" (append .into.apps (omit . "into")) -}}
{{- end -}}

{{/* Renders the template `name` once for each Deployment, with the `apps` that it runs. */}}
{{- define "plinth.eachDeployment" -}}
{{- $found := dict "apps" list -}}
{{- $_ := include "plinth.eachApp" (dict "root" .root "name" "plinth.collect" "into" $found) -}}
{{- $combined := list -}}
{{- range $found.apps -}}
{{- if .isCombined }}{{ $combined = append $combined . }}{{ end -}}
{{- if .isOwn }}{{ include $.name (set (omit .) "apps" (list .)) }}{{ end -}}
{{- end -}}
{{- if $combined -}}
{{ include .name (dict "root" .root "app" "combined" "fullName" (printf "%s-combined" .root.Release.Name) "values" .root.Values.combined "apps" $combined) }}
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
