# lanecheck on one Kubernetes node.
# Unpack the tarball into /opt/lanecheck on the node, set nodeName and the number of GPUs, and drain the node.
apiVersion: batch/v1
kind: Job
metadata:
  name: lanecheck
spec:
  backoffLimit: 0 # a second try must not hide a FAIL
  activeDeadlineSeconds: 3600
  template:
    spec:
      nodeName: gpu-node-01 # goes past the scheduler, so it works on a cordoned node
      restartPolicy: Never
      terminationGracePeriodSeconds: 60 # SIGTERM gives a partial report
      containers:
        - name: lanecheck
          image: debian:13-slim # any image with glibc 2.28 or later
          command: [/opt/lanecheck/bin/lanecheck, run, --profile, quick, --out, /reports/$(POD_NAME)]
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: NVIDIA_DRIVER_CAPABILITIES
              value: compute,utility # CUDA and NVML
          securityContext:
            privileged: true # for SMBIOS, PCIe configuration space and the kernel log
          resources:
            # No CPU limit: a run that its quota slows is INCOMPLETE.
            limits:
              nvidia.com/gpu: 8
          volumeMounts:
            - {name: program, mountPath: /opt/lanecheck, readOnly: true}
            - {name: reports, mountPath: /reports}
      volumes:
        - name: program
          hostPath: {path: /opt/lanecheck, type: Directory}
        - name: reports
          hostPath: {path: /var/log/lanecheck, type: DirectoryOrCreate}
