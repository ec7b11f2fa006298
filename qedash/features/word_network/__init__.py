"""The small networks that weigh the evidence on each MT word."""
