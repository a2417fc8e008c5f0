{{- define "plinth.controller" }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "plinth.metadata" . }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "plinth.metadata" . }}
spec:
  replicas: {{ .values.replicas }}
  selector:
    matchLabels: {{- include "plinth.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "plinth.labels" . | nindent 8 }}
      {{- with .values.podAnnotations }}
      annotations: {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ .fullName }}
      # A Service named plinth-… would set variables that the app takes for its flags.
      enableServiceLinks: false
      {{- with .root.Values.image.pullSecrets }}
      imagePullSecrets: {{- toYaml . | nindent 8 }}
      {{- end }}
      {{- with pick .values "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
      {{- toYaml . | nindent 6 }}
      {{- end }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "plinth.selector" . | nindent 14 }}
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: {{ .app }}
          {{- with .root.Values.image }}
          image: {{ printf "%s/%s:%s" .repository (ternary "cli" $.app (eq $.app "combined")) (.tag | default $.root.Chart.AppVersion) | quote }}
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            {{- if eq .app "combined" }}
            - run
            {{- range .apps }}
            - {{ .app }}
            {{- end }}
            {{- end }}
            - --listen=:8080
            {{- with .root.Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- $tag := .root.Values.image.tag | default .root.Chart.AppVersion }}
            {{- range .apps }}
            {{- $prefix := ternary (print "--" .app ".") "--" (gt (len $.apps) 1) }}
            {{- if eq .app "controlplane" }}
            - {{ printf "%simage-server-image=%s/image-server:%s" $prefix .root.Values.image.repository $tag | quote }}
            {{- end }}
            {{- if and .facts.hasInitialImage (not (hasKey .values.flags "initial-image")) }}
            - {{ printf "%sinitial-image=%s/openstack-%v:%s" $prefix .root.Values.image.repository .root.Values.openstack.release $tag | quote }}
            {{- end }}
            {{- range $flag, $value := .values.flags }}
            - {{ printf "%s%s=%v" $prefix $flag $value | replace "$" "$$" | quote }}
            {{- end }}
            {{- end }}
          ports:
            - name: http
              containerPort: 8080
          startupProbe:
            httpGet: { path: /healthz, port: http }
            periodSeconds: 1
            failureThreshold: 120
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 5
            timeoutSeconds: 5
          resources: {{- toYaml .values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "plinth.metadata" . }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "plinth.selector" . | nindent 6 }}
{{- end }}
{{- include "plinth.eachDeployment" (dict "root" . "name" "plinth.controller") }}

{{/* A pod that is stopping still needs its account to hand its Leases over. */}}
{{- define "plinth.spareAccount" }}
{{- if not .isOwn }}
---
apiVersion: v1
kind: ServiceAccount
{{ include "plinth.metadata" . }}
{{- end }}
{{- end }}
{{- include "plinth.eachApp" (dict "root" . "name" "plinth.spareAccount") }}
