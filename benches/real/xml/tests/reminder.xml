<note priority="high" due="2024-12-01">
  Renew the certificate for *.example.com ⚠
</note>
<!-- generated; do not edit -->
