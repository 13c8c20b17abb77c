apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 6
  template:
    spec: {containers: [{name: web, resources: {requests: {cpu: 1200m, memory: 1Gi}}}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  template:
    spec: {containers: [{name: db, resources: {requests: {cpu: 1, memory: 24Gi}}}]}
