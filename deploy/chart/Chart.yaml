apiVersion: v2
name: plinth
description: Kubernetes controllers that lay the base of an OpenStack cloud
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: '>=1.31.0-0'
annotations:
  licenses: Apache-2.0
