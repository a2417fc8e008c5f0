{{/* A role with `rules`, bound to the app's account and perhaps the combined one: in `namespace`, or else in the whole cluster. */}}
{{- define "plinth.role" }}
{{- $kind := ternary "Role" "ClusterRole" (hasKey . "namespace") }}
{{- range $each := list $kind (print $kind "Binding") }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: {{ $each }}
metadata:
  name: {{ $.of.fullName }}{{ $.suffix }}
  {{- with $.namespace }}
  namespace: {{ quote . }}
  {{- end }}
  labels: {{- include "plinth.labels" $.of | nindent 4 }}
{{- if eq $each $kind }}
rules: {{- toYaml $.rules | nindent 2 }}
{{- else }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: {{ $kind }}
  name: {{ $.of.fullName }}{{ $.suffix }}
subjects:
  {{- range compact (list $.of.fullName (ternary (print $.of.root.Release.Name "-combined") "" $.of.bindsCombined)) }}
  - kind: ServiceAccount
    name: {{ . }}
    namespace: {{ $.of.root.Release.Namespace | quote }}
  {{- end }}
{{- end }}
{{- end }}
{{- end }}

{{- define "plinth.rights" }}
{{- include "plinth.role" (dict "of" . "suffix" "-lease" "namespace" .root.Release.Namespace "rules" .facts.lease) }}
{{- if not .root.Values.namespaces }}
{{- include "plinth.role" (dict "of" . "suffix" "" "rules" .facts.unlimited) }}
{{- else }}
{{- with .facts.cluster }}
{{- include "plinth.role" (dict "of" $ "suffix" "" "rules" .) }}
{{- end }}
{{- range .root.Values.namespaces }}
{{- include "plinth.role" (dict "of" $ "suffix" "" "namespace" . "rules" $.facts.managed) }}
{{- end }}
{{- range $flag, $named := .facts.byFlag }}
{{- range dig $flag $named.default $.values.flags | toString | nospace | splitList "," | compact | uniq }}
{{- include "plinth.role" (dict "of" $ "suffix" (print "-" $flag) "namespace" . "rules" $named.rules) }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}
{{- include "plinth.eachApp" (dict "root" . "name" "plinth.rights") }}
