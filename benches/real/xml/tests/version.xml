<version>10.0.3</version>
