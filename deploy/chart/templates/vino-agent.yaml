{{/* What the pods of Vinos need in vino-bmh's runtime namespace. Like those pods, it all outlives the release. */}}
{{- $values := index .Values "vino-bmh" }}
{{- $namespace := dig "runtime-namespace" "vino-system" $values.flags | toString }}
{{- $rbac := "rbac.authorization.k8s.io" }}
{{- $tag := .Values.image.tag | default .Chart.AppVersion }}
{{- $objects := list }}

{{- if $values.createRuntimeNamespace }}
{{- $labels := dict "pod-security.kubernetes.io/enforce" "privileged" }}
{{- $objects = append $objects (dict "apiVersion" "v1" "kind" "Namespace" "metadata" (dict "name" $namespace "labels" $labels)) }}
{{- end }}

{{- $account := dict "apiVersion" "v1" "kind" "ServiceAccount" "metadata" (dict "name" "vino-agent" "namespace" $namespace) }}
{{- with .Values.image.pullSecrets }}{{ $_ := set $account "imagePullSecrets" . }}{{ end }}
{{- $reads := dict "apiGroups" (list "plinth.internal") "resources" (list "hypervisors") "verbs" (list "get" "list" "watch") }}
{{- $reports := dict "apiGroups" (list "plinth.internal") "resources" (list "hypervisors/status") "verbs" (list "update") }}
{{- $role := dict "apiVersion" (print $rbac "/v1") "kind" "Role" "metadata" (deepCopy $account.metadata) "rules" (list $reads $reports) }}
{{- $binding := dict "apiVersion" $role.apiVersion "kind" "RoleBinding" "metadata" (deepCopy $account.metadata) }}
{{- $_ := set $binding "roleRef" (dict "apiGroup" $rbac "kind" "Role" "name" "vino-agent") }}
{{- $_ := set $binding "subjects" (list (merge (dict "kind" "ServiceAccount") $account.metadata)) }}
{{- $images := dict "apiVersion" "v1" "kind" "ConfigMap" "metadata" (dict "name" "plinth.vino-agent" "namespace" $namespace) "data" dict }}
{{- range list "agent" "libvirt" }}
{{- $_ := set $images.data . (printf "%s/vino-%s:%s" $.Values.image.repository . $tag) }}
{{- end }}

{{- if $values.enabled }}
{{- range concat $objects (list $account $role $binding $images) }}
{{- $isReleaseNamespace := and (eq .kind "Namespace") (eq $namespace $.Release.Namespace) }}
{{- if and (not $isReleaseNamespace) (include "plinth.isOursOrAbsent" (dict "object" . "release" $.Release)) }}
{{- include "plinth.kept" . }}
{{- end }}
{{- end }}
{{- end }}
