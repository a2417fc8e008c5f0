{{/*
Rules that a CRD cannot hold: the API server finds them too costly there, or cannot spare what was stored before.
The apps check the same, so a policy that cannot be evaluated lets the object through.
*/}}
{{- define "plinth.policy" }}
{{- with .root.Files.Get (printf "files/policies/%s.yaml" .app) }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $.fullName }}
  labels: {{- include "plinth.labels" $ | nindent 4 }}
spec:
  failurePolicy: Ignore
  {{- fromYaml . | toYaml | nindent 2 }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $.fullName }}
  labels: {{- include "plinth.labels" $ | nindent 4 }}
spec:
  policyName: {{ $.fullName }}
  validationActions: [Deny]
  {{- with $.root.Values.namespaces }}
  matchResources:
    namespaceSelector:
      matchExpressions:
        - { key: kubernetes.io/metadata.name, operator: In, values: {{ toJson . }} }
  {{- end }}
{{- end }}
{{- end }}
{{- include "plinth.eachApp" (dict "root" . "name" "plinth.policy") }}
