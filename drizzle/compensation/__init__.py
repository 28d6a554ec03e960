"""Latency compensation, one file a technique. No I/O and no clock."""

from drizzle.compensation.settings import Compensation
