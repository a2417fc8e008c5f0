{{- define "plinth.serviceMonitor" }}
---
apiVersion: v1
kind: Service
{{ include "plinth.metadata" . }}
spec:
  clusterIP: None
  publishNotReadyAddresses: true
  selector: {{- include "plinth.selector" . | nindent 4 }}
  ports:
    - name: http
      port: 8080
      targetPort: http
---
apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
{{ include "plinth.metadata" . }}
  {{- with .root.Values.monitoring.labels }}
  {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  selector:
    matchLabels: {{- include "plinth.selector" . | nindent 6 }}
  endpoints:
    - port: http
      # A sample's namespace is that of its object, not the pod's.
      honorLabels: true
{{- end }}

{{- if .Values.monitoring.serviceMonitor }}
{{- include "plinth.eachDeployment" (dict "root" . "name" "plinth.serviceMonitor") }}
{{- end }}

{{- if .Values.monitoring.alerts }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: {{ .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (dict "app.kubernetes.io/part-of" "plinth") .Values.monitoring.labels | toYaml | nindent 4 }}
spec: {{- .Files.Get "files/alerts.yaml" | nindent 2 }}
{{- end }}

{{- if and .Values.monitoring.serviceMonitor (or .Values.keystone.enabled .Values.placement.enabled) }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ printf "%s-services" .Release.Name | quote }}
  namespace: {{ .Release.Namespace | quote }}
  labels: {{- merge (dict "app.kubernetes.io/part-of" "plinth") .Values.monitoring.labels | toYaml | nindent 4 }}
spec:
  namespaceSelector: { any: true }
  selector:
    matchLabels: { component: api }
    matchExpressions:
      - { key: service, operator: In, values: [keystone, placement] }
  podMetricsEndpoints:
    - port: metrics
{{- end }}
