"""Reference systems for emphasis selection. Their public interface is `emphasis baseline`."""
